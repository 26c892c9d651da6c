def counted(number: int, noun: str) -> str:
    """Write "1 chain" or "1,565 chains". Every noun of the vocabulary takes a plain s."""
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def gigabytes(size: float) -> str:
    return f"{size / 1e9:,.1f} GB"
