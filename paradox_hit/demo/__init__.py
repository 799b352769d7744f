"""The page of `paradox-hit demo`. Only `page` needs Gradio."""
