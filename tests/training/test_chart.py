from training.chart import loss_chart


def test_the_line_covers_the_steps_so_far_on_round_axes():
    chart = loss_chart([(1, 3.4), (50, 2.0)], steps=100)
    assert [tick.label for tick in chart.loss_ticks] == ["0", "1", "2", "3", "4"]
    assert [tick.label for tick in chart.step_ticks] == ["0", "20", "40", "60", "80", "100"]
    assert chart.points == "43.6,37.2 222.0,96.0"


def test_the_smallest_runs_can_be_drawn():
    assert loss_chart([], steps=30) is None
    assert loss_chart([(1, 0.0)], steps=1).points == "404.0,180.0 404.0,180.0"
