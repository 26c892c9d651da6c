from training.models import Run


def test_the_loss_that_is_shown_is_not_that_of_one_batch():
    run = Run(losses=[[step, 4.0 if step == 1 else step % 2] for step in range(1, 101)])
    assert (run.first_loss, run.smooth_losses[0], run.last_loss) == (4, (1, 4), 0.5)
