"""The routes under /api/v1/."""

from django.urls import path
from django.views.generic import TemplateView
from drf_spectacular.views import SpectacularJSONAPIView
from rest_framework.authentication import SessionAuthentication
from rest_framework.permissions import IsAuthenticated
from rest_framework.routers import SimpleRouter

from accounts.api.admitting import BearerToken
from accounts.api.views import Me
from annotation.editor.api import Drafts
from annotation.gold.api import GoldItems, OwnResults, Results
from annotation.guidelines.api import Versions
from annotation.imports.api import Imports
from annotation.log.api import Events, SiteEvents
from annotation.notes.api import Notes
from annotation.projects.api import ErrorTypes, Projects, Settings
from annotation.projects.team_api import Annotators, Invitations, Members
from annotation.quality.api import ProjectFigures, RoundFigures
from annotation.questions.api import Chains, Questions
from annotation.review.api import Annotations, Finals
from annotation.rounds.api import Rounds, Skips
from annotation.snapshots.api import Exports, Snapshots
from chainmark.deletion.api import Deletion
from chainmark.operating.api import SiteStatus
from chainmark.people.api import People
from generation.api import Generations
from generation.prompt_api import Prompts
from generation.servers.api import Servers
from training.api import Runs
from training.evaluation.api import Evaluations, Trials
from training.scoring.api import Scorings
from training.tryouts.api import Tryouts

IN_A_PROJECT = [
    ("error-types", ErrorTypes),
    ("guidelines", Versions),
    ("members", Members),
    ("annotators", Annotators),
    ("invitations", Invitations),
    ("events", Events),
    ("imports", Imports),
    ("questions", Questions),
    ("prompts", Prompts),
    ("generations", Generations),
    ("chains", Chains),
    ("chains", Finals),
    ("rounds", Rounds),
    ("rounds", RoundFigures),
    ("drafts", Drafts),
    ("skips", Skips),
    ("annotations", Annotations),
    ("gold-items", GoldItems),
    ("results", Results),
    ("my-results", OwnResults),
    ("notes", Notes),
    ("snapshots", Snapshots),
    ("exports", Exports),
    ("runs", Runs),
    ("evaluations", Evaluations),
    ("trials", Trials),
    ("scorings", Scorings),
    ("tryouts", Tryouts),
]

router = SimpleRouter(use_regex_path=False)
for outer in (Projects, Settings, ProjectFigures, Deletion):
    router.register("projects", outer, outer.__name__.lower())
for prefix, of_the_site in [("people", People), ("servers", Servers), ("site-events", SiteEvents)]:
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
    path("me/", Me.as_view({"get": "retrieve"})),
    path("status/", SiteStatus.as_view({"get": "retrieve"})),
    *router.urls,
    path("schema/", schema, name="schema"),
    path("docs/", TemplateView.as_view(template_name="api/docs.html"), name="docs"),
]
