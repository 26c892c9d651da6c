"""An import's job. Each batch is stored in a transaction of its own, so that annotators are never
kept waiting; the first pass is what makes a bad file store nothing."""

from contextlib import closing

from annotation.formats.readers.report import Report
from annotation.formats.readers.source import Source
from annotation.models.imports import Import
from annotation.models.projects import Project
from annotation.rules.text.splitter import StepUnit
from annotation.rules.wording import counted
from annotation.services.imports.first_pass import FirstPass
from annotation.services.imports.second_pass import store
from annotation.services.imports.writes import KEPT_FOR, discard
from annotation.services.projects import create_project
from jobs.attempts import Attempt
from jobs.table_statistics import analyze, has_outgrown_sample, tables_of
from refusals import Refusal

FAULTS_IN_A_REFUSAL = 20


def run_import(attempt: Attempt) -> None:
    started = Import.objects.get(job=attempt.job)
    upload, options = started.upload, started.options
    if upload is None:
        raise Refusal(f"A file is kept for {KEPT_FOR.days} days at most. Upload this one again.")
    # An import that was queued earlier may have made it.
    project = started.project or Project.objects.filter(slug=started.slug).first()

    attempt.begin("Checking the file")
    with upload.file.open("rb") as file:
        source = Source(file.file, upload.name, options)
        total = source.container.count_rows()
        with closing(FirstPass(source, project, options)) as survey:
            report = survey.run(on_row=lambda done: attempt.report(done, total))
            started.report_data = report.model_dump(mode="json")
            started.save(update_fields=["report_data"])
            if report.faulty_rows:
                raise Refusal(refusal_of(report))
            if not options.dry_run:
                started.project = project or _new_project(started, report)
                # It may have failed, been undone, and now be tried again.
                started.undone_at, started.removed = None, {}
                started.save(update_fields=["project", "undone_at", "removed"])
                _store_all(attempt, started, started.project, survey)

    with attempt.finishing():
        attempt.log("The file has passed." if options.dry_run else "The file has been imported.")
    if not options.dry_run:
        discard(upload)


def refusal_of(report: Report) -> str:
    heading = f"Nothing was imported: the file has {counted(report.faulty_rows, 'faulty row')}."
    return "\n".join([heading, *report.faults.lines(FAULTS_IN_A_REFUSAL)])


def _new_project(started: Import, report: Report) -> Project:
    name = started.slug.replace("-", " ").replace("_", " ").capitalize()
    unit, by = started.options.step_unit or StepUnit.AUTO, started.job.created_by
    return create_project(slug=started.slug, name=name, kind=report.kind, unit=unit, by=by)


def _store_all(attempt: Attempt, started: Import, project: Project, survey: FirstPass) -> None:
    attempt.begin("Storing")
    done, total = 0, survey.report.rows
    for batch in survey.passed():
        attempt.report(done, total)
        store(project, batch, started)
        if has_outgrown_sample(done, done + len(batch)):
            analyze(tables_of(attempt.job))
        done += len(batch)
