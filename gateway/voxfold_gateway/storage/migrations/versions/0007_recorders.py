"""Each site's threshold of diplophonia, and its recorders' calibrations."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("calibrations", sa.Column("diplophonia_threshold", sa.Double))
    op.create_table(
        "recorders",
        sa.Column("site", sa.String, primary_key=True),
        sa.Column("device", sa.String, primary_key=True),
        sa.Column("calibration", sa.LargeBinary, nullable=False),
        sa.Column("calibrated_at", sa.Double, nullable=False),
    )
