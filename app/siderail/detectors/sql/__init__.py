"""What a text of SQL would do, as far as its text tells."""

from siderail.detectors.sql.reader import DIALECTS, Effects, Reader

__all__ = ["DIALECTS", "Effects", "Reader"]
