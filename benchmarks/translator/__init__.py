"""Our translator beside JoeyNMT: python -m benchmarks.translator"""
