"""Tag the `text` column of a folder of Parquet files on Spark: pip install 'paradox-hit[onnx,spark]'

python examples/tag_parquet_on_spark.py tweets/ tagged/                  # on this machine
spark-submit --master yarn examples/tag_parquet_on_spark.py IN OUT       # each worker needs the package
"""

import argparse
import os
import sys

import pyarrow
from pyspark.sql import SparkSession
from pyspark.sql.types import ArrayType, StringType, StructType

from paradox_hit.errors import exit_on_bad_input
from paradox_hit.serving.loading import load_tagger

parser = argparse.ArgumentParser(description=__doc__.partition(":")[0])
parser.add_argument("source", help="a folder of Parquet files")
parser.add_argument("output", help="a new folder. It gets the same rows, with `tokens` and `tags`.")
parser.add_argument("--model", default="hit-hinglish-lid", help="a HIT tagger, or a folder exported to ONNX")
args = parser.parse_args()

builder = SparkSession.builder.appName("tag")
if "PYSPARK_GATEWAY_PORT" not in os.environ:  # spark-submit sets it, and brings the cluster's settings
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    builder = (
        builder.master("local[*]").config("spark.driver.host", "127.0.0.1").config("spark.ui.enabled", False)
    )
with exit_on_bad_input():
    tagger = load_tagger(args.model)
spark = builder.config("spark.executorEnv.OMP_NUM_THREADS", 1).getOrCreate()  # a task has one core
shared = spark.sparkContext.broadcast(tagger)  # the pickle holds the weights, so workers read no file


def add_tags(batches):
    for batch in batches:
        tagged = shared.value([text or "" for text in batch["text"].to_pylist()])
        for name, field in (("tokens", "word"), ("tags", "label")):
            cells = [[getattr(word, field) for word in words] for words in tagged]
            batch = batch.append_column(name, pyarrow.array(cells, pyarrow.list_(pyarrow.string())))
        yield batch


rows = spark.read.parquet(args.source)
if dict(rows.dtypes).get("text") != "string" or {"tokens", "tags"} & set(rows.columns):
    sys.exit(
        f"error: {args.source} needs a string column text, and none called tokens or tags: {rows.dtypes}"
    )
schema = (
    StructType([*rows.schema]).add("tokens", ArrayType(StringType())).add("tags", ArrayType(StringType()))
)
rows.mapInArrow(add_tags, schema).write.parquet(args.output)
spark.stop()
