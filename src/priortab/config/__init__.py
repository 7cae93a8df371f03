"""The config file as pydantic models. Unknown keys are errors."""
