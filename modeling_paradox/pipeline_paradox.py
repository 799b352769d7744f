PIPELINE_TASK = "persona-generation"


class ParadoxPipeline: ...
