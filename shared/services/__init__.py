"""What a user can do or ask: typed in, typed out, and no printing.

An action has two steps. The user's request, an *order*, is checked, which costs nothing and needs
no mesh. It is then sent to the moderator or the scheduler.
"""
