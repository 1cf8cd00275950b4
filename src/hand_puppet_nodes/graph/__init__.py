"""What the nodes are made of, beside their stages: the editor's services and the studio's links."""
