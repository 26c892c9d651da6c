from tests import make
def test_x(project, annotator):
    make.gold(project,2); make.open_round(project, gold_every=2)
    assert [make.submitted(annotator).purpose for _ in range(4)].count("gold")==2
    make.submitted(annotator, make.clean())
