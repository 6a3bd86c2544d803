"""`lanewise.built_ins`, for the two modules that still import it from here."""

from lanewise.built_ins import BUILT_INS as BUILT_INS
