from annotation.annotations.entering import Work
from annotation.quality.counts import project_stats
from annotation.review.verdicts import correct
from tests import make


def test_stats_count_annotations_not_errors_and_only_those_that_count(project):
    several = make.flawed()
    several.errors += make.flawed().errors + make.flawed("missing_facts").errors
    make.annotation(make.chain(project), several, state="accepted")
    make.annotation(make.chain(project), make.clean())
    for fields in ({"state": "returned"}, {"state": "rejected"}, {"purpose": "gold"}):
        make.annotation(make.chain(project), **fields)
    make.annotation(make.chain(make.project("other")))

    stats = project_stats(project)

    assert (stats["chains"], stats["annotations"], stats["flagged"]) == (5, 2, 1)
    assert list(stats["error_types"].values()) == [1, 1, 1, 0, 0]
    assert sum(stats["flags"].values()) == 2
    assert set(stats["agreement"].values()) == {None}


def test_counts_follow_the_latest_revision_and_agreement_the_first(project, lead):
    chain = make.chain(project)
    make.annotation(chain)
    correct(make.annotation(chain, make.clean()), Work.of(make.flawed()), revision=1, by=lead)

    stats = project_stats(project)

    assert (stats["error_types"]["factual_error"], stats["agreement"]["factual_error"]) == (2, 0)
