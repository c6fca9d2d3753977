interface:
  display_name: Collider agent manager
  short_description: Read the planner's state, and steer it within its limits.
  default_prompt: Use $collider-agent-manager to tell me how my planner stands, and what to try next.
