"""What in a round's set-up would keep it from doing as it says."""

from collections.abc import Iterator

from annotation.gold.serving import usable_items
from annotation.projects.models import Role
from annotation.rounds.models import Round
from annotation.text.counts import counted


def hindrances(round: Round) -> Iterator[str]:
    if round.state == Round.State.CLOSED:
        return
    project = round.project
    members = project.members(Role.ANNOTATOR)
    team = (project.annotators if round.is_for_everyone else round.team).filter(user__in=members)
    asked = round.qualification
    if asked and asked.state == Round.State.CLOSED:
        team = team.filter(results__round=asked, results__is_admitted=True)
    elif asked and asked.state != Round.State.OPEN:
        yield f"It asks for a pass in {asked}, which is not open."

    if not (size := team.count()):
        yield "Nobody may work in it yet. Invite annotators under Team, or change its set-up."
    elif size < round.annotators_per_chain:
        yield (
            f"It asks for {round.annotators_per_chain} annotators per chain, and cannot be "
            f"completed by the {counted(size, 'annotator')} who may work in it."
        )
    if round.gold_every and not usable_items().filter(project=project).exists():
        yield "There is no gold item to mix in. Open an accepted annotation and make it gold."
