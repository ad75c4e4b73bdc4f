"""What a profile can tell without any readings: what its paper holds, and how one colour will print."""
