"""Plans and poses as messages."""

import numpy as np

from voxfold_api.v1 import rig_pb2 as api
from voxfold_phonation.arrays import Floats
from voxfold_rig.config import RigConfig
from voxfold_rig.plan import Plan, extremes_of, pose_of_steps, width_mm_of


def plan_message(plan: Plan) -> api.RigPlan:
    return api.RigPlan(
        ticks=plan.ticks,
        model_duration_s=plan.model_duration_s,
        duration_s=plan.duration_s,
        approach_s=-plan.times_s[0],
        return_s=plan.times_s[-1] - plan.duration_s,
        limits=[
            api.RigLimit(name=name, limit=getattr(plan.config.limits, name), planned=value)
            for name, value in extremes_of(plan).items()
        ],
    )


def pose_message(steps: Floats, config: RigConfig) -> api.RigPose:
    pose = pose_of_steps(steps, config)
    (left_mm, right_mm), (left_deg, right_deg) = pose.s_mm, np.degrees(pose.theta_rad)
    return api.RigPose(
        left_s_mm=left_mm,
        right_s_mm=right_mm,
        left_theta_deg=left_deg,
        right_theta_deg=right_deg,
        width_mm=float(width_mm_of(pose, config)),
    )
