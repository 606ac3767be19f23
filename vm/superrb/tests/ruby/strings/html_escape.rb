require "erb/escape"
p ERB::Escape.html_escape("<a href=\"x\">Tom & é's</a>"), ERB::Escape.html_escape(12)
