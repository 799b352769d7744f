"""Tag or classify texts with an exported folder. It needs only: pip install onnxruntime

paradox-hit export hit-hinglish-lid --format onnx --output_dir lid-onnx    # once, where torch is installed
python examples/run_onnx_folder.py lid-onnx "I don't want your nautanki"
"""

import json
import sys
from pathlib import Path

if len(sys.argv) < 3:
    sys.exit(__doc__)
folder, *texts = sys.argv[1:]
sys.path.insert(0, folder)  # the folder brings its own code

from hit_onnx import OnnxClassifier, OnnxTagger  # noqa: E402

if json.loads(Path(folder, "config.json").read_bytes())["architectures"] == [OnnxTagger.architecture]:
    for words in OnnxTagger.from_pretrained(folder)(texts):
        print(*(f"{word.word}/{word.label}" for word in words))
else:
    for label, score in OnnxClassifier.from_pretrained(folder)(texts):
        print(f"{label} {score:.3f}")
