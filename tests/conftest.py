import os

from hypothesis import settings

os.environ.update(
    DVC_NO_ANALYTICS="1",
    DVC_TEST="1",  # Also turns off DVC's update check.
    RAY_USAGE_STATS_ENABLED="0",
    AWS_EC2_METADATA_DISABLED="true",
    HF_HUB_DISABLE_TELEMETRY="1",
    ORT_DISABLE_TELEMETRY="1",
)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
