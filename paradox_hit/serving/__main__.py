"""Make the released models' graphs now, as when building an image: python -m paradox_hit.serving"""

import argparse
from importlib.util import find_spec

from paradox_hit.errors import exit_on_bad_input
from paradox_hit.serving.graph_cache import make_graph, released_folders

folders = {folder.name: folder for folder in released_folders()}
parser = argparse.ArgumentParser(prog="python -m paradox_hit.serving", description=__doc__.partition(":")[0])
parser.add_argument("names", nargs="*", metavar="NAME", help=f"by default all of: {', '.join(folders)}")
names = parser.parse_args().names
if unknown := [name for name in names if name not in folders]:
    parser.error(f"{unknown[0]} is none of: {', '.join(folders)}")
if not all(map(find_spec, ("onnx", "onnxruntime"))):
    parser.error("this needs the onnx extra: pip install 'paradox-hit[onnx]'")
with exit_on_bad_input():
    for name in names or folders:
        print(make_graph(folders[name]), flush=True)
