"""Each subject keeps its own models. Django finds them through this module."""

import annotation.annotations.models
import annotation.editor.models
import annotation.gold.models
import annotation.guidelines.models
import annotation.imports.models
import annotation.log.models
import annotation.notes.models
import annotation.projects.models
import annotation.questions.models
import annotation.review.models
import annotation.rounds.models
import annotation.snapshots.models  # noqa: F401
