from pathlib import Path

from evaluate_metrics.space import build_page

if __name__ == "__main__":
    build_page(Path(__file__).parent).launch()
