"""The History screen: the audit trail."""
