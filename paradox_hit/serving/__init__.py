"""HIT under ONNX Runtime: exported folders, and the graphs that let commands start without torch."""
