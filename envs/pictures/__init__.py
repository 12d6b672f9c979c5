"""Games as pictures, for `render_mode="rgb_array"`."""
