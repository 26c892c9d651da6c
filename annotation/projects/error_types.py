"""A project's error types. The defaults' examples are model-written."""

from annotation.projects.models import ErrorType, Project

COLOURS = 8
# The editor's own keys.
RESERVED_KEYS = "acdejknqsw"

DEFAULT_ERROR_TYPES = [
    {
        "key": "factual_error",
        "name": "Factual error",
        "definition": "A step states something that is false.",
        "example": "“The Danube flows through Paris.” It is the Seine that does.",
    },
    {
        "key": "missing_facts",
        "name": "Missing facts",
        "definition": "The answer needs a fact that no step gives.",
        "example": "Asked whether a whale outweighs a bus, the chain never gives a bus's weight.",
    },
    {
        "key": "irrelevant_facts",
        "name": "Irrelevant facts",
        "definition": "A step may be true, but does nothing to answer the question.",
        "example": "Asked whether owls hunt at night, a step says that owls lay white eggs.",
    },
    {
        "key": "logical_inconsistency",
        "name": "Logical inconsistency",
        "definition": "A step or the answer does not follow from what came before.",
        "example": "“Cheese is made of milk. Vegans avoid milk.” Yet it answers that vegans eat it.",
    },
]


def add_error_type(
    *, project: Project, key: str, name: str, definition: str, example: str = ""
) -> ErrorType:
    """Add a type, with the next colour and the first letter of its name that is a free key."""
    others = list(project.error_types.all())
    taken = RESERVED_KEYS + "".join(other.shortcut for other in others)
    free = (c for c in name.lower() if c.isascii() and c.isalpha() and c not in taken)
    vars(project).pop("types", None)
    return project.error_types.create(
        key=key,
        name=name,
        definition=definition,
        example=example,
        shortcut=next(free, ""),
        colour=len(others) % COLOURS,
    )
