"""What happens before long work: checks, the plan, and claiming the results folder."""
