"""Write-back: the one path from an analysis into the graph."""
