from annotation.editor.drafts import save_draft
from annotation.review.verdicts import review
from tests import make
def test_x(project, annotator, lead):
    make.gold(project,2); make.open_round(project, gold_every=2)
    d = make.draft(annotator)
    save_draft(project, annotator.user, d.key, make.save(d))
    assert [make.submitted(annotator).purpose for _ in range(4)].count("gold")==2
    a = make.submitted(annotator, make.clean())
    review(a, revision=1, verdict="returned", comment="x", by=lead)
    a = make.submitted(annotator)
    review(a, revision=2, verdict="rejected", comment="x", by=lead)
    review(a, revision=2, verdict="accepted", comment="x", by=lead)
