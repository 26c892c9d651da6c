"""The annotator's page: drafts, submitting, skipping and disputing."""
