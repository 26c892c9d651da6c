"""The error types that a new project has. Their examples are model-written."""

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
        "example": "“Cheese is made of milk. Vegans avoid milk.” Yet it says that vegans eat it.",
    },
]
