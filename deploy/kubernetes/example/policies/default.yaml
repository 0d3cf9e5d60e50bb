# The packaged policy of this name. Add your own guards under `guards:`.
extends: default
