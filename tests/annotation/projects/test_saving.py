from annotation.projects.saving import save_settings
from chainmark.deletion.starting import delete_project


def test_saving_settings_does_not_bring_a_deleted_project_back(project, lead):
    delete_project(project, name="Trivia", by=lead)
    project.name = "Renamed"
    save_settings(project)
    project.refresh_from_db()
    assert (project.name, project.is_deleted) == ("Renamed", True)
