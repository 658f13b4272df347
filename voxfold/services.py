"""Where each service of the analysis graph keeps its `SERVICE`. Only slots import these modules."""

MODULES = {
    "audio": "voxfold_audio.service",
    "video": "voxfold_video.service",
    "classification": "voxfold_classification.service",
}
GATEWAY = "gateway"
PROCESSES = (GATEWAY, *MODULES)
"""The names that `voxfold service` takes."""
