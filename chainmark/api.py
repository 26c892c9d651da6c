"""The routes under /api/v1/."""

from django.urls import path
from django.views.generic import TemplateView
from drf_spectacular.views import SpectacularJSONAPIView
from rest_framework.authentication import SessionAuthentication
from rest_framework.permissions import IsAuthenticated
from rest_framework.routers import SimpleRouter

from accounts.api.auth import BearerToken
from accounts.api.views import MeViewSet
from annotation.web.crowd.api import CrowdViewSet, CrowdWorkerViewSet
from annotation.web.editor.api import DraftViewSet
from annotation.web.gold.api import GoldItemViewSet, OwnResultViewSet, ResultViewSet
from annotation.web.guidelines.api import GuidelinesViewSet
from annotation.web.imports.api import ImportViewSet
from annotation.web.log.api import EventViewSet, SiteEventViewSet
from annotation.web.notes.api import NoteViewSet
from annotation.web.projects.api import (
    AnnotatorViewSet,
    ErrorTypeViewSet,
    InvitationViewSet,
    MemberViewSet,
    ProjectDetailViewSet,
    ProjectListViewSet,
)
from annotation.web.quality.api import ProjectStatsViewSet, RoundMetricsViewSet
from annotation.web.questions.api import ChainViewSet, QuestionViewSet
from annotation.web.review.api import AnnotationViewSet, FinalViewSet
from annotation.web.rounds.api import RoundViewSet, SkipViewSet
from annotation.web.snapshots.api import ExportViewSet, SnapshotViewSet
from annotation.web.suggestions.api import SuggestionViewSet
from annotation.web.webhooks.api import DeliveryViewSet, WebhookViewSet
from chainmark.deletion.api import DeletionViewSet
from chainmark.operations.api import StatusViewSet
from chainmark.people.api import PersonViewSet
from generation.web.comparisons.api import SourceViewSet
from generation.web.continuations.api import ContinuationModelViewSet, ContinuationViewSet
from generation.web.generations.api import GenerationViewSet
from generation.web.prompts.api import PromptViewSet
from generation.web.servers.api import ServerViewSet
from training.web.evaluations.api import EvaluationViewSet, TrialViewSet
from training.web.runs.api import RunViewSet
from training.web.scorings.api import ScoringViewSet
from training.web.suggesters.api import SuggesterViewSet
from training.web.tryouts.api import TryoutViewSet

IN_A_PROJECT = [
    ("error-types", ErrorTypeViewSet),
    ("guidelines", GuidelinesViewSet),
    ("members", MemberViewSet),
    ("annotators", AnnotatorViewSet),
    ("invitations", InvitationViewSet),
    ("events", EventViewSet),
    ("imports", ImportViewSet),
    ("questions", QuestionViewSet),
    ("prompts", PromptViewSet),
    ("generations", GenerationViewSet),
    ("chains", ChainViewSet),
    ("chains", FinalViewSet),
    ("rounds", RoundViewSet),
    ("rounds", RoundMetricsViewSet),
    ("rounds", CrowdViewSet),
    ("rounds/<int:round>/crowd/workers", CrowdWorkerViewSet),
    ("suggesters", SuggesterViewSet),
    ("suggestions", SuggestionViewSet),
    ("drafts", DraftViewSet),
    ("drafts", ContinuationViewSet),
    ("skips", SkipViewSet),
    ("annotations", AnnotationViewSet),
    ("gold-items", GoldItemViewSet),
    ("results", ResultViewSet),
    ("my-results", OwnResultViewSet),
    ("notes", NoteViewSet),
    ("snapshots", SnapshotViewSet),
    ("exports", ExportViewSet),
    ("runs", RunViewSet),
    ("evaluations", EvaluationViewSet),
    ("trials", TrialViewSet),
    ("scorings", ScoringViewSet),
    ("tryouts", TryoutViewSet),
    ("webhooks", WebhookViewSet),
    ("webhook-deliveries", DeliveryViewSet),
]

router = SimpleRouter(use_regex_path=False)
for outer in (
    ProjectListViewSet,
    ProjectDetailViewSet,
    ProjectStatsViewSet,
    SourceViewSet,
    ContinuationModelViewSet,
    DeletionViewSet,
):
    router.register("projects", outer, outer.__name__.lower())
for prefix, of_the_site in [
    ("people", PersonViewSet),
    ("servers", ServerViewSet),
    ("site-events", SiteEventViewSet),
]:
    router.register(prefix, of_the_site, of_the_site.__name__.lower())
for prefix, views in IN_A_PROJECT:
    router.register(f"projects/<slug:project>/{prefix}", views, views.__name__.lower())

# The reference page fetches it with the sign-in cookie, which no other route takes.
schema = SpectacularJSONAPIView.as_view(
    authentication_classes=[BearerToken, SessionAuthentication],
    permission_classes=[IsAuthenticated],
)

app_name = "api"
urlpatterns = [
    path("me/", MeViewSet.as_view({"get": "retrieve"}), name="me"),
    path("status/", StatusViewSet.as_view({"get": "retrieve"}), name="status"),
    *router.urls,
    path("schema/", schema, name="schema"),
    path("docs/", TemplateView.as_view(template_name="api/docs.html"), name="docs"),
]
