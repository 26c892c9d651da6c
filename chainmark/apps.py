from django.apps import AppConfig


class ChainmarkConfig(AppConfig):
    name = "chainmark"

    def ready(self) -> None:
        import chainmark.celery  # noqa: F401  (makes it the app that `jobs` sends through)
