"""`siderail test`: the cases in `<policy>.test.yaml`, run against the policy beside them."""
