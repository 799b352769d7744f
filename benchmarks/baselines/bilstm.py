"""A bidirectional LSTM, to stand in the place of HIT's word-level layers."""

from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from modeling_hit.layout import Layout


class BiLstm(nn.Module):
    def __init__(self, width: int, dropout: float = 0.3) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.lstm = nn.LSTM(width, width, batch_first=True, bidirectional=True)

    def forward(self, hidden: Tensor, layout: Layout, *_: list[Tensor] | None) -> Tensor:
        """[tokens, width] in and out. The two directions are added."""
        lengths = (
            [layout.length] * layout.batch
            if layout.mask is None
            else layout.mask.sum(1).clamp(min=1).tolist()
        )
        rows = pack_padded_sequence(layout.pad(self.dropout(hidden)), lengths, True, enforce_sorted=False)
        both, _ = pad_packed_sequence(self.lstm(rows)[0], batch_first=True, total_length=layout.length)
        return layout.pack(both).unflatten(-1, (2, -1)).sum(1)
