"""A hired crowd, and its workers' browsers."""

from django.test import Client
from django.urls import reverse
from django.utils import timezone

from accounts.secrets import new_secret
from annotation.models.crowd import PLACE_KEPT_FOR, CrowdWorker
from annotation.services.crowd.arrivals import start
from annotation.services.crowd.progress import advance, check_in
from annotation.services.crowd.writes import save_crowd
from annotation.services.guidelines import mark_read
from tests import make

CODES = {"completion_code": "DONE42", "screen_out_code": "OUT42", "partial_code": "PART42"}


def hire(round, max_workers=5, chains_per_worker=2, **settings):
    sizes = {"max_workers": max_workers, "chains_per_worker": chains_per_worker}
    return save_crowd(round, by=None, **sizes, **CODES | settings)


def with_a_test(project, chains=6, **settings):
    """A crowd that has to get one gold item right."""
    make.gold(project)
    test = make.qualification(project, pass_score=100)
    return hire(make.open_round(project, chains, qualification=test), **settings)


def started(crowd, platform_id="ada"):
    return start(crowd, platform_id, new_secret())


def visit(worker, **options):
    """The worker as they are after a visit to the link."""
    worker = CrowdWorker.objects.get(pk=worker.pk)
    check_in(worker)
    advance(worker, **options)
    return worker


def fall_silent(worker):
    long_ago = timezone.now() - PLACE_KEPT_FOR * 1.01
    CrowdWorker.objects.filter(pk=worker.pk).update(started_at=long_ago, seen_at=long_ago)


def address(crowd, platform_id="ada"):
    return f"{crowd.path}?{crowd.id_parameter}={platform_id}"


def browser_of(crowd, platform_id="ada", client=None):
    """A browser that has pressed Start and read the guidelines. `worker` is whom it stands for."""
    client = client or Client()
    client.get(address(crowd, platform_id))
    reply = client.post(address(crowd, platform_id))
    assert reply.url == reverse("annotate", args=[crowd.round.project.slug])
    client.worker = crowd.workers.get(platform_id=platform_id)
    mark_read(client.worker.annotator, 1)
    return client
