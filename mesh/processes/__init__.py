"""Starting, watching and stopping a mesh's processes.

The `supervisor` keeps one `child` for each process, and has the `launcher` start it. On Linux that
is a `fork` of the `template`, which has made the imports already. A child's stdin and stdout are
its `pipes` to the supervisor. A `standby` passes a command's own imports on to the mesh it starts.
"""
