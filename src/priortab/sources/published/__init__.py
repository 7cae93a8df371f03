"""Published signatures and statistics: reading them, searching them, and matching them to a cohort."""
