"""The published experiments. Run each from the project's root: python -m benchmarks.published.NAME --help"""
