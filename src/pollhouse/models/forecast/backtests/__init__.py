"""The marts of each cycle, computed with parameters that were fitted on earlier cycles."""
