"""Quality control: samples whose values do not fit their stated time."""
