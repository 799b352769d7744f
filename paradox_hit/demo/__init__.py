"""The page of `paradox-hit demo`. Only `page`, `controls`, `api` and `server` need Gradio."""
