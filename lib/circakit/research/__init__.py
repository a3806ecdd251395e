"""All that only the workflow runs. Nothing that users run imports it."""
