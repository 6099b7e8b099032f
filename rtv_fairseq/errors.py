"""The one error that users are meant to see."""


class RtvError(ValueError):
    """Bad input. The message names the place and the cause; commands show no traceback."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
