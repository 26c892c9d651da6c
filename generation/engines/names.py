"""What someone can ask for. The web process reads this, and none of the engines."""

DEFAULT_MODEL = "google/flan-t5-base"

AUTO, TRANSFORMERS, CTRANSLATE2 = "auto", "transformers", "ctranslate2"

ENGINES = {
    AUTO: "Automatic",
    TRANSFORMERS: "transformers",
    CTRANSLATE2: "CTranslate2, on the CPU",
}
ENGINE_HELP = "Automatic takes transformers on a GPU, and CTranslate2 where there is none."
