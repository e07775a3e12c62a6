"""Write the sentence encoder, unchanged but for int8: python -m training.meaning"""

from transformers import AutoModel

from reticent.detect.tokens import WEIGHTS
from training.onnx_graph import EncoderGraph
from training.tagger.model import BASE

if __name__ == "__main__":
    graph = EncoderGraph(AutoModel.from_pretrained(BASE))
    graph.save(graph.encode(), WEIGHTS / "meaning.onnx")
