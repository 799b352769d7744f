"""The training loop."""

import math
import os
import sys
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import asdict
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from accelerate.tracking import get_available_trackers
from accelerate.utils import broadcast_object_list, send_to_device, set_seed
from tqdm.auto import tqdm

from paradox_hit.errors import InputError
from paradox_hit.ranks import choose_device
from paradox_hit.training.arguments import TrainingArguments
from paradox_hit.training.batching import BatchPlan
from paradox_hit.training.checkpoints import RunFolder
from paradox_hit.training.optimizers import learning_rate, make_optimizer
from paradox_hit.training.task import Progress, Task, TrainingResult


class DivergenceError(FloatingPointError, InputError):
    """The loss is not finite, which a lower rate mends."""


def train(task: Task, args: TrainingArguments) -> TrainingResult:
    """Train `task.model`, leave it with its best weights, and save it to `args.output_dir`."""
    if not len(task.examples):
        raise InputError("There is no example to train on.")
    accelerator = _start_accelerator(args)
    folder = RunFolder(task, args, accelerator)
    task.model.train().to(accelerator.device)
    model, optimizer = accelerator.prepare(task.model, make_optimizer(task.model, args))
    progress = Progress()
    accelerator.register_for_checkpointing(progress)
    folder.resume()

    passes = accelerator.num_processes * args.gradient_accumulation_steps
    size = args.per_device_train_batch_size * passes
    plan = BatchPlan(task.lengths, size, args.seed, task.epochs_of, task.label_counts)
    total = args.max_steps or plan.steps_in(args.num_train_epochs)
    quiet = not accelerator.is_local_main_process
    pause = 0.1 if sys.stderr.isatty() else 10
    bar = tqdm(total=total, initial=progress.step, desc="training", disable=quiet, mininterval=pause)
    for batch in islice(plan, progress.step, total):
        if progress.validations_without_gain >= args.patience:
            break
        # Seeding each update makes a resumed run continue as if it had never stopped.
        seeds = np.random.SeedSequence([args.seed, progress.step, accelerator.process_index])
        set_seed(int(seeds.generate_state(1)[0]))
        for group in optimizer.param_groups:
            group["lr"] = rate = learning_rate(progress.step, total, args)
        loss = _accumulate_gradients(task, model, batch.rows, passes, accelerator)
        norm = accelerator.clip_grad_norm_(model.parameters(), args.max_grad_norm)
        if not math.isfinite(loss) or (accelerator.scaler is None and not norm.isfinite()):
            raise DivergenceError(
                f"The loss or its gradient is not finite at update {progress.step + 1}. The last checkpoint "
                "is untouched. Lower --learning_rate, or turn mixed precision off."
            )
        optimizer.step()
        optimizer.zero_grad()

        progress.step += 1
        progress.recent_losses.append(loss)
        if args.average_decay:
            progress.update_average(task.model, args.average_decay)
        accelerator.log({"loss": loss, "learning_rate": rate}, step=progress.step)
        bar.set_postfix(loss=f"{loss:.3f}", refresh=False)
        bar.update()
        ends_period = progress.step % args.eval_steps == 0 if args.eval_steps else batch.ends_epoch
        if validates := ends_period or progress.step == total:
            _validate(task, progress, accelerator)
        if validates or progress.step % args.save_steps == 0:
            folder.save_checkpoint(progress.step)
    bar.close()

    accelerator.unwrap_model(model, keep_fp32_wrapper=False)
    task.model.load_state_dict(progress.best_weights)
    task.model.eval()
    with torch.no_grad():
        scores = (task.adjust(task.model) if task.adjust else None) or progress.best_scores
    result = TrainingResult(progress.step, progress.best_step, scores, progress.history, task.baseline)
    folder.save_model(result)
    for tracker in accelerator.trackers:
        tracker.finish()
    return result


def _start_accelerator(args: TrainingArguments) -> Accelerator:
    installed = [*map(str, get_available_trackers()), "all"]
    if missing := [name for name in args.report_to if isinstance(name, str) and name not in installed]:
        raise InputError(
            f"The tracker {missing[0]!r} is not installed. Install it, or leave it out of report_to."
        )
    # accelerate would ignore fp16 on a CPU without a word.
    if args.mixed_precision == "fp16" and choose_device(args.device).type == "cpu":
        raise InputError("fp16 needs a GPU. On a CPU, pass --mixed_precision bf16 or leave the flag out.")
    if args.device is not None:  # the variable is accelerate's only way to name a device
        os.environ["ACCELERATE_TORCH_DEVICE"] = str(choose_device(args.device))
    accelerator = Accelerator(
        mixed_precision=args.mixed_precision,
        log_with=args.report_to or None,
        project_dir=str(Path(args.output_dir, "logs")),
        kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)],
    )
    settings = {name: value for name, value in asdict(args).items() if isinstance(value, int | float | str)}
    accelerator.init_trackers("paradox-hit", settings)
    return accelerator


def _accumulate_gradients(
    task: Task, model: torch.nn.Module, rows: list[int], passes: int, accelerator: Accelerator
) -> float:
    """The gradient of the mean loss over all labels of `rows`, however ranks and passes share them."""
    shares = [
        rows[start::passes] for start in range(accelerator.process_index, passes, accelerator.num_processes)
    ]
    # An empty share still makes a pass, of no weight, since the other ranks wait for it.
    batches: list[Mapping[str, torch.Tensor]] = [
        task.collate([task.examples[row] for row in share or rows[:1]]) for share in shares
    ]
    counts = [
        int((batch["labels"] != -100).sum()) * bool(share)
        for batch, share in zip(batches, shares, strict=True)
    ]
    total = max(int(accelerator.reduce(torch.tensor(sum(counts), device=accelerator.device), "sum")), 1)
    loss = torch.zeros((), device=accelerator.device)
    for number, (batch, count) in enumerate(zip(batches, counts, strict=True), start=1):
        with nullcontext() if number == len(batches) else accelerator.no_sync(model):
            part = model(**send_to_device(dict(batch), accelerator.device)).loss * (count / total)
            accelerator.backward(part * accelerator.num_processes * accelerator.gradient_accumulation_steps)
        loss += part.detach() if count else 0
    return float(accelerator.reduce(loss, "sum"))


def _validate(task: Task, progress: Progress, accelerator: Accelerator) -> None:
    with progress.averaged(task.model), torch.no_grad():
        own = task.validate(task.model) if accelerator.is_main_process else {}
        scores = {name: float(score) for name, score in broadcast_object_list([own])[0].items()}
        sign = 1 if task.greater_is_better else -1
        best = progress.best_scores
        is_best = task.keeps_last or not best or sign * scores[task.metric] > sign * best[task.metric]
        progress.record(scores, is_best, task.model)
    accelerator.log({f"validation/{name}": score for name, score in scores.items()}, step=progress.step)
    if accelerator.is_local_main_process:
        report = ", ".join(
            f"{name} {score:.4g}" for name, score in progress.history[-1].items() if name != "step"
        )
        tqdm.write(f"update {progress.step}: {report}", file=sys.stderr)
