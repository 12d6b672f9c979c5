"""The games on which learners are compared. conf/suite.yaml lists them."""
