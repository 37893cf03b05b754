"""The Check screen: 1:1 and 1:N checks, their result, and why."""
