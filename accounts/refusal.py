"""The one domain error. It lives in the lowest package so that all the others can raise it."""


class Refusal(Exception):
    """Something that was asked for cannot be done. The message tells a person why."""
